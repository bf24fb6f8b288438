# Installing and packaging.

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
ZSH_COMPLETIONS ?= share/zsh/site-functions

# FORM:PATH, for what `avreport manual FORM` prints.
GENERATED := man:share/man/man1/avreport.1 bash:share/bash-completion/completions/avreport \
	zsh:$(ZSH_COMPLETIONS)/_avreport
DOCUMENTS := README.md $(wildcard docs/*.md docs/images/* examples/*)

DIST := avreport-$(VERSION)
DIST_FILES := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md debian docs examples mk \
	$(wildcard plots/*.gp) plots/parts reporter schemas scripts tests workloads

.PHONY: install uninstall dist deb reference

install: avreport
	install -D -m 755 avreport '$(ROOT)/bin/avreport'
	@set -e; for pair in $(GENERATED); do ./avreport manual $${pair%%:*} | \
		install -D -m 644 /dev/stdin '$(ROOT)'/$${pair#*:}; done
	@set -e; for file in $(DOCUMENTS); do \
		install -D -m 644 $$file '$(ROOT)'/share/doc/avreport/$$file; done

uninstall:
	rm -f '$(ROOT)/bin/avreport'
	@for pair in $(GENERATED); do rm -f '$(ROOT)'/$${pair#*:}; done
	@for file in $(DOCUMENTS); do rm -f '$(ROOT)'/share/doc/avreport/$$file; done
	@for folder in docs/images docs examples ''; do \
		rmdir '$(ROOT)'/share/doc/avreport/$$folder 2>/dev/null || true; done

dist:
	tar --sort=name --owner=0 --group=0 --numeric-owner --transform 's,^,$(DIST)/,S' \
		-czf $(DIST).tar.gz $(DIST_FILES)

# Built from the archive, under build/, since Debian's tools write beside the source tree.
deb: dist
	@scripts/install-deps deb
	rm -rf build/deb && mkdir -p build/deb && tar -xzf $(DIST).tar.gz -C build/deb
	cd build/deb/$(DIST) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	cp build/deb/avreport_$(VERSION)_*.deb .

reference: avreport
	./avreport manual markdown >docs/reference.md
	scripts/write-diagnoses >docs/diagnoses.md
