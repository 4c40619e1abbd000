# shellcheck shell=bash
# Finds or installs the AMQP clients that the exported programs need. Sourced after scripts/tools.sh.
#
# Each client that can be had sets its variable. The test of one that cannot says that it skipped, or with
# CI=true fails.

need_pika() {
  local python=python3
  if ! python3 -m pip --version >/dev/null 2>&1; then
    conda_install python python pip || return
    python=$TOOLS/python/bin/python3
  fi
  [ -d "$TOOLS/pika/pika" ] || "$python" -m pip install --quiet --target "$TOOLS/pika" 'pika>=1.3,<2' >&2 || return
  export BRIMFUL_TEST_PYTHON=$python BRIMFUL_TEST_PYTHONPATH=$TOOLS/pika
}

need_amqplib() {
  has npm || conda_install node nodejs || return
  need_node
  [ -d "$TOOLS/amqplib/node_modules/amqplib" ] ||
    npm install --silent --no-audit --no-fund --prefix "$TOOLS/amqplib" amqplib@0.10 >&2 || return
  export BRIMFUL_TEST_NODE_PATH=$TOOLS/amqplib/node_modules
}

# Without root, Debian's packages can still be unpacked.
unpack_debian() {
  local into=$1 package
  shift
  has apt-get && mkdir -p "$into" && (cd "$into" && apt-get download -qq "$@" >&2) || return
  for package in "$into"/*.deb; do dpkg-deb -x "$package" "$into" || return; done
}

need_java_client() {
  local jars=/usr/share/java
  if [ ! -e "$jars/amqp-client.jar" ] && [ ! -e "$TOOLS/java-client$jars/amqp-client.jar" ]; then
    apt_install librabbitmq-client-java libslf4j-java ||
      unpack_debian "$TOOLS/java-client" librabbitmq-client-java libslf4j-java || return
  fi
  [ -e "$jars/amqp-client.jar" ] || jars=$TOOLS/java-client$jars
  if javac -version >/dev/null 2>&1; then
    BRIMFUL_TEST_JAVA=java
  else
    conda_install jdk openjdk || return
    BRIMFUL_TEST_JAVA=$TOOLS/jdk/lib/jvm/bin/java
  fi
  export BRIMFUL_TEST_JAVA BRIMFUL_TEST_CLASSPATH=$jars/amqp-client.jar:$jars/slf4j-api.jar:$jars/slf4j-nop.jar
}

need_pika || say "pika could not be installed"
need_amqplib || say "amqplib could not be installed"
[ -n "${BRIMFUL_TEST_CLASSPATH:-}" ] || need_java_client ||
  say "the Java client could not be installed; set BRIMFUL_TEST_CLASSPATH to its jar and slf4j-api's"
