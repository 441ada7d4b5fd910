FROM gcr.io/oss-fuzz-base/base-builder:v1
COPY . $SRC/handlebench
WORKDIR $SRC/handlebench
RUN echo '"$SRC/handlebench/.clusterfuzzlite/build.sh"' >"$SRC/build.sh"
