FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir "uv>=0.8,<1"
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/server-sim UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
# The dependencies first, so that a change to the source does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --extra labs --no-install-project
COPY . .
RUN uv sync --frozen --extra labs --no-editable

FROM python:3.11-slim-bookworm
# LightGBM needs it.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --no-create-home commons && install -d -o commons -m 700 /data
COPY --from=build /opt/server-sim /opt/server-sim
ENV PATH=/opt/server-sim/bin:$PATH SERVER_SIM_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled PYTHONUNBUFFERED=1
ENV SERVER_SIM_CONTAINER=1
USER 10001
WORKDIR /data
# Name it, so that the next container finds the data: --volume server-sim:/data
VOLUME /data
EXPOSE 8000
CMD ["server-sim", "serve", "--host", "0.0.0.0"]
