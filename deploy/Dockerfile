FROM python:3.13-slim
WORKDIR /source
COPY pyproject.toml hatch_build.py constraints.txt README.md LICENSE ./
COPY moviesite moviesite
COPY recommender recommender
COPY static static
COPY templates templates
RUN pip install --no-cache-dir --constraint constraints.txt '.[postgres]' \
    && useradd --system --create-home --home-dir /data moviesite
USER moviesite
WORKDIR /data
ENV MOVIESITE_DATA_DIR=/data
VOLUME /data
CMD ["moviesite", "serve", "--host", "0.0.0.0"]
