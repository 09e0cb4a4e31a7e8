\ Questions about the system.

wordlist constant environment-wordlist

: environment? ( c-addr u -- false | i*x true )
   environment-wordlist find-name-in dup if  name>xt execute true  then ;
: environment ( -- )   environment-wordlist search-first ;

: answer ( x "name" -- )   constant ; private
: yes    ( "name" -- )     true answer ; private

environment-wordlist set-current
   255 answer /counted-string    1024 answer /hold    65536 answer /pad
   8 answer address-unit-bits    yes floored          255 answer max-char
   -1 1 rshift answer max-n      -1 answer max-u      64 answer wordlists
   1024 answer #locals           $10ffff answer max-xchar    4 answer xchar-maxmem
   stack-cells answer return-stack-cells    stack-cells answer floating-stack
   stack-cells answer stack-cells
   1.7976931348623157e308 fconstant max-float

   : max-d          ( -- d )          -1 -1 1 rshift ;
   : max-ud         ( -- ud )         -1 -1 ;
   : xchar-encoding ( -- c-addr u )   s" UTF-8" ;

   \ The word sets that are complete. That leaves out TOOLS-EXT, which has CODE.
   yes core  yes core-ext  yes block  yes block-ext  yes double  yes double-ext
   yes exception  yes exception-ext  yes facility  yes facility-ext  yes file  yes file-ext
   yes floating  yes floating-ext  yes locals  yes locals-ext  yes memory-alloc
   yes memory-alloc-ext  yes tools  yes search-order  yes search-order-ext
   yes string  yes string-ext  yes xchar  yes xchar-ext

   \ What Forth-2012 added to the standard before it.
   yes x:deferred  yes x:defined  yes x:ekeys  yes x:extension-query  yes x:fp-stack
   yes x:number-prefixes  yes x:parse-name  yes x:required  yes x:structures
forth-wordlist set-current
