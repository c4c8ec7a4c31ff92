"""Where messages came from: the memories behind an answer, the member behind a repost. Ids only."""
