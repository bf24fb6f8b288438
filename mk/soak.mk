# watch and ingest --follow through restarts, rotations and kill -9.
# make test-soak MINUTES=20 BINDIR=/usr/lib/postgresql/15/bin

MINUTES ?= 20

.PHONY: test-soak

test-soak: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/soak/run $(MINUTES)
