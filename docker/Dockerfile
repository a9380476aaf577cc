# Build from the checkout's root: docker build -f docker/Dockerfile -t kiln .
FROM maven:3.9-eclipse-temurin-21 AS build
COPY . /src
RUN cd /src && scripts/build

FROM mambaorg/micromamba:2 AS micromamba

FROM eclipse-temurin:21-jdk-noble
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY --from=build /src/cli/target/kiln /opt/kiln
COPY docker/setup docker/entrypoint docker/healthcheck /opt/kiln/docker/
ENV KILN_HOME=/data/home KILN_CACHE=/var/cache/kiln LANG=C.UTF-8
RUN /opt/kiln/docker/setup /opt/kiln && micromamba clean --all --force-pkgs-dirs --yes

USER kiln
VOLUME /data
WORKDIR /data/notebooks
EXPOSE 8888
HEALTHCHECK --start-period=2m CMD ["/opt/kiln/docker/healthcheck"]
ENTRYPOINT ["/opt/kiln/docker/entrypoint"]
CMD ["lab"]
