set -eu
fail() { echo "$1" >&2; exit 1; }

# A jar in lib/ comes before Debian's.
need_jar() {
  ls lib/"$1"*.jar >/dev/null 2>&1 || cp "/usr/share/java/$1.jar" out/ 2>/dev/null ||
    fail "$1.jar is missing (Debian package: $2). A copy in lib/ will also do."
}

command -v javac >/dev/null || fail "javac is missing (Debian package: default-jdk-headless)"
mkdir -p out
need_jar jeromq libjeromq-java
need_jar msgpack-core libmsgpack-java
if ls lib/*.jar >/dev/null 2>&1; then cp lib/*.jar out/; fi
javac -J-Xmx256m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -cp 'out/*' -d out \
  ./*.java ${1:+test/*.java}

if [ "${1:-}" = test ]; then
  java -Dmsgpack.universal-buffer=true -cp 'out:out/*' Vectors
fi
