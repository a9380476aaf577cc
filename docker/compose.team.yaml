# A team: JupyterLab on a Spark cluster, with PostgreSQL behind the catalog and an S3 store.
# It needs KILN_TOKEN, SPARK_SECRET, POSTGRES_PASSWORD and S3_SECRET_KEY, each of letters and digits.
name: kiln-team

x-kiln: &kiln
  image: kiln
  init: true
  volumes: ["data:/data"]

x-spark: &spark
  <<: *kiln
  environment:
    SPARK_SECRET: ${SPARK_SECRET:?}
  healthcheck:
    test: ["CMD", "curl", "--fail", "--silent", "--output", "/dev/null", "http://127.0.0.1:8080"]
    interval: 10s
    start_period: 1m

services:
  lab:
    <<: *kiln
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      KILN_TOKEN: ${KILN_TOKEN:?}
      KILN_SECRET_S3__ACCESS_KEY: kiln-team
      KILN_SECRET_S3__SECRET_KEY: ${S3_SECRET_KEY:?}
    ports: ["127.0.0.1:8888:8888"]
    configs:
      - { source: spark-defaults, target: /data/home/conf/spark-defaults.conf }
    depends_on:
      master: { condition: service_healthy }
      postgres: { condition: service_healthy }

  master:
    <<: *spark
    command: [spark-master, --host, master, --webui-port, "8080"]

  worker:
    <<: *spark
    command: [spark-worker, --cores, "4", --memory, 6g, --webui-port, "8080", "spark://master:7077"]
    deploy: { replicas: 2 }
    depends_on: [master]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: hive
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["catalog:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "hive"]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs
    command: [server, -s3, -dir=/data, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: kiln-team
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?}
    volumes: ["objects:/data"]

configs:
  spark-defaults:
    content: |
      spark.master spark://master:7077
      spark.authenticate true
      spark.authenticate.secret ${SPARK_SECRET:?}
      # Each notebook takes a share, and leaves the rest to others.
      spark.cores.max 2
      spark.hadoop.javax.jdo.option.ConnectionURL jdbc:postgresql://postgres/hive
      spark.hadoop.javax.jdo.option.ConnectionUserName hive
      spark.hadoop.javax.jdo.option.ConnectionPassword ${POSTGRES_PASSWORD:?}

volumes:
  data:
  catalog:
  objects:
