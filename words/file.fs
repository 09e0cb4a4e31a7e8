\ The File-Access word set. The words that reach the operating system are in the kernel.

1 constant r/o    2 constant w/o    3 constant r/w
1 constant stdin  2 constant stdout 3 constant stderr

: bin ( fam -- fam' ) ;

: write-line ( c-addr u fileid -- ior )
   dup >r write-file  ?dup-if  rdrop exit  then  s\" \n" r> write-file ;

: include ( i*x "name" -- j*x )   parse-name included ;
: require ( i*x "name" -- i*x )   parse-name required ;
