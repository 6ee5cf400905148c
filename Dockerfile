FROM python:3.11-slim
# For scripts that the PDF's own fonts lack.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -r /var/lib/apt/lists
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source \
    && rm -r /source \
    && useradd --create-home annotate \
    && install -d -o annotate /data
USER annotate
ENV ANNOTATE_DATA=/data
CMD ["annotate", "serve", "--host", "0.0.0.0"]
