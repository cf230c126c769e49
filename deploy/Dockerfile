# From the repository's root: docker build -f deploy/Dockerfile -t handoff .
# To run it alone: docker run --detach --name handoff --publish 127.0.0.1:8470:8470 --volume handoff:/data handoff
# The embedded store, its key and owner-token are then in /data.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/handoff \
    && /opt/handoff/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[grpc]"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin handoff \
    && install -d -o handoff -g handoff -m 0700 /data
COPY --from=build /opt/handoff /opt/handoff
ENV PATH=/opt/handoff/bin:$PATH \
    HANDOFF_HOME=/data \
    HANDOFF_HOST=0.0.0.0 \
    HANDOFF_PORT=8470 \
    HANDOFF_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['HANDOFF_PORT']), timeout=4); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["handoff"]
CMD ["serve"]
