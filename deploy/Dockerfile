FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY . /src
ARG EXTRAS=
RUN python -m venv /opt/hramba \
    && case "$EXTRAS" in *classla*) pins=constraints-classla.txt ;; *) pins=constraints.txt ;; esac \
    && /opt/hramba/bin/pip install --no-cache-dir --constraint "/src/$pins" "/src${EXTRAS:+[$EXTRAS]}" \
    && HRAMBA_HOME=/tmp/home /opt/hramba/bin/hramba wabac

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-dejavu-core fonts-liberation libreoffice-writer-nogui tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 hramba \
    && install -d -m 700 -o hramba -g hramba /var/lib/hramba
COPY --from=build /opt/hramba /opt/hramba
ENV PATH=/opt/hramba/bin:$PATH HRAMBA_HOME=/var/lib/hramba HRAMBA_LOG_FORMAT=json
USER hramba
VOLUME /var/lib/hramba
EXPOSE 8000
ENTRYPOINT ["tini", "--", "hramba"]
CMD ["serve", "--host", "0.0.0.0"]
