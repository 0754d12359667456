FROM python:3.11-slim-bookworm

# Name PyTorch's index of CPU builds here to save several GB.
ARG PIP_EXTRA_INDEX_URL=""
ENV PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1 \
    STANCELOOP_DATA=/data \
    STANCELOOP_CACHE=/cache/stanceloop \
    HF_HOME=/cache/huggingface

# For figures in scripts that matplotlib's own font lacks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY requirements.txt .
RUN sed '/^# Tests and checks/,$d' requirements.txt | pip install --requirement /dev/stdin
COPY . .
RUN pip install --no-deps . \
    && useradd --create-home stanceloop \
    && install --directory --owner stanceloop /data /cache

USER stanceloop
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["stanceloop"]
CMD ["web", "--bind", "0.0.0.0:8000"]
