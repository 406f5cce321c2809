FROM python:3.13-slim

COPY . /src
RUN pip install --no-cache-dir /src && rm -r /src \
    && useradd --uid 1000 --create-home nightdesk \
    && install -d -o nightdesk /workspace \
    && install -d -m 1777 /cache /workspace/.nightdesk

# Compose may run as the host's user, who has no home here.
ENV NIGHTDESK_HOME=/workspace HF_HOME=/cache/huggingface XDG_CACHE_HOME=/cache
USER nightdesk
WORKDIR /workspace
ENTRYPOINT ["nightdesk"]
