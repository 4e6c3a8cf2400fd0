# One image for every service. Its torch is the CUDA build, which also runs without a GPU.
FROM python:3.11-slim-bookworm

WORKDIR /opt/reviewagg
COPY requirements.lock .
RUN pip install --no-cache-dir --constraint requirements.lock torch
COPY . .
RUN pip install --no-cache-dir --constraint requirements.lock '.[celery]'

# Docker gives a new volume the owner of the folder that it covers.
RUN useradd --create-home --uid 50000 pipeline \
    && install --directory --owner pipeline --mode 700 \
        /home/pipeline/airflow /home/pipeline/airflow/logs /home/pipeline/.cache \
        /home/pipeline/data /home/pipeline/data/reports /home/pipeline/data/backups
USER pipeline
# The image has no C compiler, which torch's just-in-time kernels would need.
ENV TORCH_DISABLE_NATIVE_JIT=1
