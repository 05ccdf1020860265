" A session's timeline: a heading, then a time, a label and words on each line.
if exists('b:current_syntax')
  finish
endif

syntax match houselogHeading /\%1l.*/
syntax match houselogTime /^\d\d:\d\d:\d\d/ skipwhite
      \ nextgroup=houselogLabel,houselogPerson,houselogHouse,houselogGood,houselogWaits,houselogBad
syntax match houselogLabel /\S\+/ contained
syntax keyword houselogPerson you contained
syntax keyword houselogHouse house leg result contained
syntax keyword houselogGood allow applied passed contained
syntax keyword houselogWaits ask asked held observed contained
syntax keyword houselogBad refuse failed stale denied contained

highlight default link houselogHeading Title
highlight default link houselogTime Comment
highlight default link houselogLabel Comment
highlight default link houselogPerson Identifier
highlight default link houselogHouse DiagnosticInfo
highlight default link houselogGood DiagnosticOk
highlight default link houselogWaits DiagnosticWarn
highlight default link houselogBad DiagnosticError

let b:current_syntax = 'houselog'
