\ The File-Access word set. The words that reach the operating system are in the kernel.

1 constant r/o    2 constant w/o    3 constant r/w
1 constant stdin  2 constant stdout 3 constant stderr

: bin ( fam -- fam' ) ;

: write-line ( c-addr u fileid -- ior )
   dup >r write-file  ?dup-if  rdrop exit  then  newline r> write-file ;

: include ( i*x "name" -- j*x )   parse-name included ;
: require ( i*x "name" -- i*x )   parse-name required ;

synonym needs require

variable one-character private

: emit-file ( char fileid -- ior )   swap one-character c!  one-character 1 rot write-file ;

\ The next character, or -1 at the end.
: key-file ( fileid -- char )
   one-character 1 rot read-file throw  if  one-character c@  else  -1  then ;

\ Read the rest of a file onto the heap. It may be a pipe, so its size is not asked.
: slurp-fid ( fileid -- c-addr u )
   >r 0 0  begin
      tuck 4096 + resize throw swap  2dup + 4096 r@ read-file throw  tuck + swap 0=
   until  rdrop ;

: slurp-file ( c-addr u -- c-addr' u' )
   r/o open-file throw  dup >r slurp-fid  r> close-file throw ;

\ A file's folder, with its last slash, and the rest of its name.
: dirname  ( c-addr u -- c-addr u' )    '/' scan-back ;
: basename ( c-addr u -- c-addr' u' )   2dup dirname nip /string ;

\ OUTFILE-ID is a value that says where TYPE and EMIT write.
:noname ( fileid addr -- )   drop output! ;
create outfile-id  stored-by  does> drop output@ ;

stdin constant infile-id

: outfile-execute ( i*x xt fileid -- j*x )   output@ >r output!  catch  r> output!  throw ;
: >stderr ( -- )   stderr output! ;

\ Further folders for INCLUDED to look in. There is only one such path.
0 constant fpath

: also-path ( c-addr u path -- )   drop also-folder ;
: path+     ( path "folder" -- )   parse-name rot also-path ;
: fpath+    ( "folder" -- )        fpath path+ ;
