// The channel menu beside "Viewing as". channels.py answers it.
const headers = { "X-Simcord-Capability": location.hash.slice(1) };
const menu = Object.assign(document.createElement("select"), { id: "channel-picker" });
const label = Object.assign(document.createElement("label"), { className: "viewer-control" });
label.append("Channel", menu);
document.querySelector(".viewer-control").after(label);

let shown = "";
async function update(query = {}) {
  const answer = await fetch(`/channels?${new URLSearchParams(query)}`, { headers });
  const text = answer.ok ? await answer.text() : shown;
  if (text === shown && !query.open) return;
  shown = text;
  menu.replaceChildren(...JSON.parse(text).map((each) => {
    const option = new Option(each.label, each.id, each.open, each.open);
    option.dataset.forum = each.forum || "";
    return option;
  }));
}

menu.addEventListener("change", () => {
  const title = menu.selectedOptions[0].dataset.forum && prompt("The post's title");
  const author = document.getElementById("viewer-picker").value;
  update({ open: menu.value, title: title || "", author });
});
update();
setInterval(() => update().catch(() => {}), 2000);
