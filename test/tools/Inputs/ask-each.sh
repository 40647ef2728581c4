# ask-each.sh PYTHON VERSION-FILE TOOL...
python=$1 version=$(<"$2") status=0
for tool in "${@:3}"; do
  name=${tool##*/} command=(timeout 60 "$tool")
  case $name in
  example-* | options.* | *.so | __pycache__) continue ;;
  *.py) command=(timeout 60 "$python" "$tool") ;;
  esac
  if ! text=$("${command[@]}" --help) || [[ ${text,,} != *usage:*"$name"* ]]; then
    echo "$name: --help prints no usage" && status=1
  elif ! text=$("${command[@]}" --version) || ! grep -qxF "$name $version" <<<"$text"; then
    echo "$name: --version does not print '$name $version'" && status=1
  else
    echo "$name answers"
  fi
done
exit $status
