\ Short writes to a file, and short reads of it.

: path ( -- c-addr u )   s" scratch.txt" ;

path r/w create-file throw constant file

: put ( -- )
   1000000 0 do
      s" a line" file write-file throw  i 15 and 'a' + file emit-file throw
      s" of text" file write-line throw
   loop ;

: rewind  ( -- )        0. file reposition-file throw ;
: records ( -- n )      0  begin  pad 8 file read-file throw  while  pad c@ +  repeat ;
: lengths ( -- n )      0  begin  pad 80 file read-line throw  while  +  repeat  drop ;
: main    ( -- )        put  rewind records .  rewind lengths . ;

main  file close-file throw  path delete-file throw
