# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# For the scripts of this folder to source, once they have defined usage().
# Sets root, and answers --help and --version.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

refuse() {
  usage >&2
  exit 2
}

for word; do
  case $word in
  -h | --help) usage && exit ;;
  --version) echo "${0##*/} $(<"$root/version.txt")" && exit ;;
  esac
done
