"""The way of a message: gate, queue, transcript, prompt, answer, delivery."""
