# make deps       install the Debian packages that building and testing need
# make            build build/schedsim
# make demo       simulate scenarios/demo.yaml
# make test       run every test; TESTS='heap test_run' runs those whose path has one of the words
# make sanitize   the same under ASan and UBSan, built in build/sanitize
# make coverage   line coverage of engine/ and sim/, built in build/coverage
# make install    see sim/packaging/packaging.mk, also for uninstall, deb and dist
# make dev-deps   install the linters and gcovr
# make lint       check format, includes, C and Python; FILES='a.c b.py' checks only those
# make format     format the C sources
#
# Sources and tests are found by name, and each tests/*/*.mk adds targets of its own.

BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= python3

# CI sets this to -Werror. It is empty by default because a newer compiler may add warnings.
WERROR ?=

# Scores must equal Go's bit for bit, so no fused multiply-add. The other two let loops vectorise.
FLOAT_FLAGS := -ffp-contract=off -fno-trapping-math -fno-math-errno
LANGUAGE_FLAGS := -std=c11 -D_GNU_SOURCE -I. -Iinclude -Wall -Wextra -pthread $(FLOAT_FLAGS) \
	-fPIC -fvisibility=hidden -fno-semantic-interposition
LDLIBS := -Wl,--as-needed -lyaml -lyajl -lsqlite3 -lz -lcsv -larchive -lglib-2.0 \
	-lpcre2-8 -lm -pthread

# Expanded by the shell of each recipe, because `make deps all` installs GLib first.
GLIB_FLAGS := $$(pkg-config --cflags glib-2.0 | sed 's/-I/-isystem /g')
COMPILE = $(CC) $(LANGUAGE_FLAGS) $(GLIB_FLAGS) $(CPPFLAGS) $(CFLAGS)

PACKAGES := gcc libc6-dev python3 libyaml-dev libyajl-dev libsqlite3-dev zlib1g-dev libcsv-dev \
	libarchive-dev libglib2.0-dev libcmocka-dev tzdata parallel python3-jsonschema python3-yaml \
	libpcre2-dev pkg-config
DEV_PACKAGES := clang-format clang-tidy flake8 mypy python3-typeshed gcovr dpkg-dev

find_files = $(sort $(shell find $(wildcard $1) -name '$2'))

SOURCES := $(filter-out sim/cli/main.c,$(call find_files,engine sim,*.c))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
TEST_SOURCES := $(call find_files,tests,*_test.c)

PROGRAM := $(BUILD)/schedsim
ARCHIVE := $(BUILD)/internal.a
SUPPORT_ARCHIVE := $(BUILD)/tests/support.a
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,sim/cli/main.c $(SOURCES) $(SUPPORT_SOURCES) $(TEST_SOURCES))

.PHONY: all deps dev-deps demo test sanitize coverage lint lint-format lint-includes \
	lint-python format clean FORCE
.DELETE_ON_ERROR:

all: $(PROGRAM)

# Packages

# Under -j too, `make deps demo` installs before it compiles.
AFTER_DEPS := $(filter deps dev-deps,$(MAKECMDGOALS))

deps:
	@sh .ci/install-packages $(PACKAGES)

dev-deps: deps
	@sh .ci/install-packages $(DEV_PACKAGES)

# Building

$(PROGRAM): $(BUILD)/sim/cli/main.o $(ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(ARCHIVE) $(LDLIBS) -o $@

$(BUILD)/%.o: %.c $(BUILD)/compile-command.txt | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) $(WERROR) -MMD -MP -c $< -o $@

# What sim/util/embed.h builds in.
$(foreach file,$(foreach type,sql css js,$(call find_files,sim,*.$(type))),\
	$(eval $(filter $(BUILD)/$(dir $(file))%,$(OBJECTS)): $(file)))

$(ARCHIVE): $(SOURCES:%.c=$(BUILD)/%.o)
$(SUPPORT_ARCHIVE): $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o)
$(ARCHIVE) $(SUPPORT_ARCHIVE): $(BUILD)/sources.txt
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $(filter %.o,$^)

# $(call update_stamp,TEXT) writes TEXT to the target only if it differs, so that the target's
# dependents are rebuilt only then.
update_stamp = mkdir -p $(@D) && { echo $1 | cmp -s - $@ || echo $1 > $@; }

$(BUILD)/sources.txt: FORCE
	@$(call update_stamp,$(SOURCES) $(SUPPORT_SOURCES))

$(BUILD)/compile-command.txt: FORCE | $(AFTER_DEPS)
	@$(call update_stamp,$(COMPILE))

demo: $(PROGRAM)
	$(PROGRAM) run scenarios/demo.yaml

clean:
	rm -rf $(BUILD)

# Testing

TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
BROWSER_SCRIPTS := $(wildcard tests/browser/test_*.py)
TEST_SCRIPTS := $(filter-out $(BROWSER_SCRIPTS),$(call find_files,tests,test_*.py))
select_tests = $(if $(TESTS),$(foreach path,$1,$(if $(strip \
	$(foreach word,$(TESTS),$(findstring $(word),$(path)))),$(path))),$1)

$(TEST_PROGRAMS): %: %.o $(SUPPORT_ARCHIVE) $(ARCHIVE)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LDLIBS) -o $@

test: $(call select_tests,$(TEST_PROGRAMS)) $(if $(call select_tests,$(TEST_SCRIPTS)),$(PROGRAM))
	@SCHEDSIM=$(abspath $(PROGRAM)) CFLAGS='$(CFLAGS)' $(PYTHON) -B tests/run.py \
		$(call select_tests,$(TEST_SCRIPTS) $(TEST_PROGRAMS))

SANITIZE_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# A sanitizer's default exit status, 1, is one that tests may expect of the program.
sanitize: | $(AFTER_DEPS)
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_FLAGS)'

coverage: | $(AFTER_DEPS)
	@mkdir -p $(BUILD)/coverage && find $(BUILD)/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/coverage \
		CFLAGS='-O0 -g --coverage -DWITH_GCOV -fprofile-update=atomic'
	gcovr --root . --filter engine/ --filter sim/ --print-summary $(BUILD)/coverage

# Linting

FILES ?= $(call find_files,docs engine include sim tests,*.[ch]) $(call find_files,tests,*.py)
C_FILES := $(filter %.c %.h,$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))
.PHONY: $(TIDY_TARGETS)

lint: lint-format lint-includes lint-python $(TIDY_TARGETS)

lint-format: | $(AFTER_DEPS)
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-includes: | $(AFTER_DEPS)
	@$(PYTHON) -B tests/lint/check_includes.py $(filter engine/% sim/%,$(C_FILES))

$(TIDY_TARGETS): tidy/%: | $(AFTER_DEPS)
	@echo "TIDY $*"
	@clang-tidy --quiet $* -- $(LANGUAGE_FLAGS) $(GLIB_FLAGS) -fno-caret-diagnostics

# Scripts import their neighbours by bare name, so mypy takes one directory at a time. Tests need no
# annotations and are left out.
TYPED_FILES := $(filter-out $(TEST_SCRIPTS) $(BROWSER_SCRIPTS),$(PYTHON_FILES))
PYTHON_PATH := $(subst $() ,:,$(sort $(dir $(call find_files,tests,*.py))))

lint-python: | $(AFTER_DEPS)
	@$(if $(PYTHON_FILES),flake8 $(PYTHON_FILES))
	@$(foreach directory,$(sort $(dir $(TYPED_FILES))),MYPYPATH=$(PYTHON_PATH) mypy --strict \
		--cache-dir $(BUILD)/mypy $(filter $(wildcard $(directory)*.py),$(TYPED_FILES)) &&) true

format:
	clang-format -i $(C_FILES)

include sim/packaging/packaging.mk sim/api/library.mk
-include $(wildcard tests/*/*.mk)
-include $(OBJECTS:.o=.d)
