\ The Exception word set. CATCH and THROW are in the kernel.

: abort ( i*x -- )   -1 throw ;

: abort" ( "message" -- )
   postpone if  postpone s"  -2 postpone literal  postpone fail  postpone then ; immediate compile-only

\ gforth's handlers, which stand in the word that they guard:
\   try  code  iferror  handler  then  rest  endtry
\   try  code  restore  cleanup  endtry
\   try  code  endtry-iferror  handler  then
\ (TRY) gives true at first. After an exception it returns again, with the stacks as deep as
\ they were, and gives the code and false. So the rest is an IF.

: try     ( C: -- orig )          postpone (try)  postpone if ; immediate compile-only
: iferror ( C: orig1 -- orig2 )   postpone else ; immediate compile-only
: restore ( C: orig -- )          postpone iferror  postpone then ; immediate compile-only
: endtry  ( C: -- )               postpone (endtry) ; immediate compile-only

: endtry-iferror ( C: orig1 -- orig2 )
   postpone endtry  postpone iferror  postpone endtry ; immediate compile-only

: nothrow ( -- ) ;
