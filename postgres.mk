# The storage tests on Red's PostgreSQL backend, against a throw-away cluster on loopback.
.PHONY: test-postgres

test-postgres: $(DEV)/.postgres-ready
	tests/storage/with_postgres.sh $(DEV)/bin/python -m pytest tests/storage -k postgres $(ARGS)

# Red's own extra, so that asyncpg is at Red's pin.
$(DEV)/.postgres-ready: $(DEV)/.ready
	$(DEV)/bin/python $(INSTALL) \
		"$$(sed -n 's/^Red-DiscordBot==/Red-DiscordBot[postgres]==/p' requirements/red.txt)"
	touch $@
