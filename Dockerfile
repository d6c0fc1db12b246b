# Untested: no container engine was at hand. See docs/deployment.md.
FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 HF_HOME=/opt/models HF_HUB_DISABLE_TELEMETRY=1

COPY pyproject.toml README.md LICENSE /tmp/wellkept/
COPY src /tmp/wellkept/src
RUN pip install --no-cache-dir '/tmp/wellkept[server,postgres,redis,anthropic,openai]' \
    && rm -r /tmp/wellkept \
    && useradd --create-home --uid 10001 wellkept \
    && install -d -o wellkept /opt/models /data

USER wellkept
# The embedder is fetched now, so that a container starts without the network.
RUN python -c "from wellkept import Memory; m = Memory(':memory:'); \
m.user('build').remember('The model is here.'); assert m.flush().ok"

ENV WELLKEPT_URL=/data/memory.db
EXPOSE 8000
ENTRYPOINT ["wellkept"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
