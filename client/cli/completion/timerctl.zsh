#compdef timerctl
# Completion of timerctl for zsh. `timerctl __complete` chooses the words.

local -a before lines offers
local line partial=$PREFIX
before=("${(@Q)${(@)words[1,CURRENT-1]/#\~\//$HOME/}}")
# Inside an open quote, PREFIX lacks the quote itself.
partial=${(Q)${:-$compstate[quote]$partial$compstate[quote]}}
lines=(${(f)"$($before[1] __complete -- "${(@)before[2,-1]}" "$partial" 2>/dev/null)"})

case $lines[1] in
words)
    for line in "${(@)lines[2,-1]}"; do
        # _describe reads WORD:DESCRIPTION, with backslash as its escape.
        offers+=("${${${line%%$'\t'*}//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
    done
    _describe timerctl offers
    ;;
files)
    compset -P 1 '--[a-z-]##='
    _files
    ;;
folders)
    compset -P 1 '--[a-z-]##='
    _files -/
    ;;
program\ <->)
    shift ${lines[1]#program } words
    ((CURRENT -= ${lines[1]#program }))
    _normal
    ;;
*) return 1 ;;
esac
