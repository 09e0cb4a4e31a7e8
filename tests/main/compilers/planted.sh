#!/bin/sh
# A compiler with planted bugs: `sh planted.sh BUG[,BUG...] SOURCE OUTPUT`.
#
# Most bugs change the source, and the output is then a program for `syforth run`. Those whose
# names start with `ir-` change the LLVM IR that syforth makes. Each run adds a line to `runs`.
bugs=$1 source=$2 output=$3
echo >> runs
cp "$source" "$output"

change() {
  sed -E "$1" "$output" > "$output.new" && mv "$output.new" "$output"
}

case $bugs in ir-*) syforth emit llvm "$source" -o "$output" || exit ;; esac

for bug in $(echo "$bugs" | tr , ' '); do
  case $bug in
    minus) change 's/^(const float [[:alnum:]]+ = )-/\1/' ;;
    at-most) change 's/<=/</g' ;;
    continue) change 's/continue;/break;/g' ;;
    octal) change 's/([^[:alnum:].])0([0-7]+)([^[:alnum:].])/\1\2\3/g' ;;
    either) change 's/\|\|/\&\&/g' ;;
    not) change 's/!([^=])/\1/g' ;;
    else) change 's/\} else \{/} {/' ;;
    row) change 's/([(,] ?[[:alnum:]]+\[)[1-9](\][,)])/\10\2/g' ;;
    seventh) change 's/^[a-z]+ [[:alnum:]]+\(([^,]+, ){6}[a-z]+ ([[:alnum:]]+)[,)].*\{/& \2 = 0;/' ;;
    dead-store) change '$!N; /^ +([[:alnum:]]+) = [^;]*;\n +\1 = /D; P; D' ;;
    static) change 's/static (.* = )/\1/' ;;
    default) change 's/^ *default:/& break;/' ;;
    compound) change 's/ %= / \/= /' ;;
    decrement) change 's/--;/++;/' ;;
    hang) change 's/break;/while (1);/g' ;;
    refusal)
      if line=$(grep -n -m1 'else if' "$source"); then
        echo "$source:${line%%:*}: error: too many branches" >&2
        exit 1
      fi ;;
    crash) if grep -q '\[\]\[' "$source"; then kill -SEGV $$; fi ;;
    ir-remainder) change 's/ srem / urem /' ;;
    ir-shift) change 's/ sdiv (i32 [^,]+), 8$/ ashr \1, 3/' ;;
    ir-zeros) change '/call void @llvm.memset/s/i8 0,/i8 1,/' ;;
    ir-subtract) change 's/ fsub float ([^,]+), (.*)/ fsub float \2, \1/' ;;
    ir-unsigned) change 's/ sitofp / uitofp /' ;;
    *) echo "no bug is called $bug" >&2; exit 2 ;;
  esac
done
