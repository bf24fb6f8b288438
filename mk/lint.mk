# Warnings are errors here, and only here. `make tidy FILES=reporter/base/text.c` checks one file.

C_FILES = $(shell find reporter tests -name '*.[ch]' | LC_ALL=C sort)
SHELL_FILES = $(shell find tests -name '*.bash' -o -name '*.bats') \
	$(shell grep -rlE '^.!.*[/ ](ba)?sh$$' .ci scripts tests)
FILES ?= $(filter %.c,$(C_FILES))
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: lint format format-check tidy shellcheck typecheck script-check

lint: format-check shellcheck script-check typecheck tidy

format:
	@clang-format -i $(C_FILES)

format-check: | libraries
	@echo '  clang-format'; clang-format --dry-run --Werror $(C_FILES)

shellcheck: | libraries
	@echo '  shellcheck'; shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

PAGE_SCRIPT := schemas/output/page.js

# Debian's eslint looks for its modules where Debian's own Node.js does.
script-check: | libraries
	@echo '  tsc'; tsc --noEmit --allowJs --checkJs --strict --noUncheckedIndexedAccess --skipLibCheck \
		--target es2018 --lib es2018,dom,dom.iterable $(PAGE_SCRIPT)
	@echo '  eslint'; NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix --max-warnings 0 $(PAGE_SCRIPT)

typecheck: | libraries
	@for compiler in gcc clang; do echo "  $$compiler -Werror"; \
		$$compiler $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $(SOURCES) || exit 1; done

# The analyzer's default of 225,000 steps a function takes most of CI's time, in a few parsing loops.
tidy: | libraries
	@echo '  clang-tidy'; printf '%s\n' $(filter %.c,$(FILES)) | xargs -P $(JOBS) -I{} \
		clang-tidy --quiet {} -- $(LANGUAGE) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=40000
