"""How much Discord takes."""

MESSAGE_CHARACTERS = 2000
DESCRIPTION_CHARACTERS = 4096  # of a card
FIELD_CHARACTERS = 1024  # of a card
OPTION_CHARACTERS = 100  # of a select's option, or an autocomplete's choice
MOST_OPTIONS = 25
UPLOAD_BYTES = 9_500_000  # from a bot in any server, less room for the request
