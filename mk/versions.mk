# make test-versions BINDIRS='/usr/lib/postgresql/*/bin ~/pg19/bin'

BINDIRS ?= /usr/lib/postgresql/*/bin

.PHONY: test-versions

test-versions: avreport
	@tests/versions/run $(BINDIRS)
