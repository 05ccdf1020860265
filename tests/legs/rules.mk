# Two real model servers, and a small model for them, at the versions that docs/models.md describes.
# Each has a prefix of its own: Ollama crashes beside llama.cpp's build of their common library.
LLAMA_VERSION := 9222
OLLAMA_VERSION := 0.24.0

tools: .tools/llama/.installed

.tools/llama/.installed: tests/legs/rules.mk tests/legs/small_model.py
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D)/llama-server --channel conda-forge 'llama.cpp=$(LLAMA_VERSION)=cpu*'
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D)/ollama --channel conda-forge 'ollama=$(OLLAMA_VERSION)=cpu*'
	$(PYTHON) -m venv $(@D)/converter
	$(@D)/converter/bin/pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt \
		gguf huggingface_hub
	$(@D)/converter/bin/python -P tests/legs/small_model.py $(@D)/small.gguf
	@touch $@
