# make test-browser   open reports in headless Chromium; screenshots go to build/screenshots

.PHONY: test-browser
test-browser: $(PROGRAM)
	@command -v $${CHROMIUM:-chromium} >/dev/null || sh .ci/install-packages chromium fonts-dejavu-core
	@mkdir -p $(BUILD)/screenshots
	@SCHEDSIM=$(abspath $(PROGRAM)) SCREENSHOTS=$(abspath $(BUILD))/screenshots PYTHONPATH=tests/cli \
		$(PYTHON) -B tests/run.py $(BROWSER_SCRIPTS)
