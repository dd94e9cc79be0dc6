FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . ./
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
RUN [ "$TARGETARCH" = "$(go env GOHOSTARCH)" ] \
    || { apt-get update && apt-get install -y --no-install-recommends "crossbuild-essential-$TARGETARCH"; }
RUN deploy/build.sh image/exemplar "$VERSION" "$TARGETOS/$TARGETARCH"
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt image/etc/ssl/certs/ca-certificates.crt \
    && mkdir -p writable/data writable/cache writable/tmp

FROM scratch
COPY --from=build /src/image/ /
COPY --from=build --chown=65532:65532 /src/writable/ /
USER 65532:65532
# Set EXEMPLAR_API_KEYS and EXEMPLAR_DATABASE_URL: the image holds no Postgres.
ENV EXEMPLAR_LISTEN=0.0.0.0:8080 EXEMPLAR_DATA_DIR=/data XDG_CACHE_HOME=/cache
# /data holds runs that wait out a database outage, and /cache downloads.
VOLUME ["/data", "/cache"]
EXPOSE 8080
ENTRYPOINT ["/exemplar"]
CMD ["serve"]
