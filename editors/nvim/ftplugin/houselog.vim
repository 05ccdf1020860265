" A long line wraps under its own words, clear of the time and the label.
setlocal nonumber norelativenumber nospell wrap linebreak breakindent breakindentopt=shift:20
let b:undo_ftplugin = 'setlocal number< relativenumber< spell< wrap< linebreak< breakindent< breakindentopt<'
