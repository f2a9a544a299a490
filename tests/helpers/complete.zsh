# Type a line and a tab into a real zsh, and print what the line has become.
# Arguments: the folder of the completion functions, and the line.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload -U compinit; compinit -u -D; bindkey -e"
zpty -w shell 'show() { print -r -- "<""<$BUFFER>"">" }; zle -N show; bindkey "^T" show; print RE""ADY'
zpty -r shell output '*READY*'
zpty -w -n shell "$2"$'\t\x14'
zpty -r shell output '*<<*>>*'
zpty -d shell
output=${output#*<<}
print -r -- ${output%%>>*}
