FROM python:3.11-slim
# For scripts that the PDF's own fonts lack.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -r /var/lib/apt/lists
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source \
    && rm -r /source \
    && useradd --create-home --uid 1000 annotate \
    && install -d -o annotate -m 700 /data /backups
USER 1000
WORKDIR /home/annotate
# Used only without DATABASE_URL or ANNOTATE_SECRET_KEY.
ENV ANNOTATE_DATA=/data
EXPOSE 8000
CMD ["annotate", "serve", "--host", "0.0.0.0"]
