FROM python:3.13-slim AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/footpath && /opt/footpath/bin/pip install --no-cache-dir --no-deps -r requirements.txt
COPY pyproject.toml README.md ./
COPY footpath footpath
COPY proxy proxy
COPY recommender recommender
COPY deploy/health.py /opt/footpath/health.py
RUN /opt/footpath/bin/pip install --no-cache-dir --no-deps . && /opt/footpath/bin/pip check \
    && chmod -R a+rX /opt/footpath

FROM python:3.13-slim
# Redis is for a container that is given no FOOTPATH_REDIS.
RUN apt-get update && apt-get install -y --no-install-recommends redis-server && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home footpath && install -d -m 700 -o footpath -g footpath /data
COPY --from=build /opt/footpath /opt/footpath
ENV PATH=/opt/footpath/bin:$PATH
ENV FOOTPATH_DATA=/data
ENV FOOTPATH_LISTEN=0.0.0.0:8080
ENV FOOTPATH_ADMIN=0.0.0.0:8081
ENV FOOTPATH_LOG_FORMAT=json
# A front server's requests come from Docker's gateway. Narrow this if you publish the port to a private network.
ENV FOOTPATH_TRUSTED_PROXIES=127.0.0.1,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080 8081
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "/opt/footpath/health.py"]
ENTRYPOINT ["footpath"]
CMD ["--help"]
