FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source \
    && rm -r /source \
    && useradd --create-home annotate \
    && install -d -o annotate /data
USER annotate
ENV ANNOTATE_DATA=/data
CMD ["annotate", "serve", "--host", "0.0.0.0"]
