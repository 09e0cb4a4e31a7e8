\ What `require mini-oof.fs` gives: the objects that gforth's manual describes.
\
\ A class is a table: the size of its objects, its own size, and a token for each method. The
\ first cell of an object is its class. While a class is defined, those two sizes are on the stack.

create object  1 cells ,  2 cells ,

: class ( class -- class table-size object-size )   dup cell+ @  over @ ;

: var ( table-size object-size u "name" -- table-size object-size' )   +field ;

: method ( table-size object-size "name" -- table-size' object-size )
   swap  create dup ,  cell+ swap
   does> ( i*x object -- j*x )  @ over @ + perform ;

\ A new class has its parent's methods, and the others do nothing.
: end-class ( class table-size object-size "name" -- )
   { parent table-size object-size }
   create  object-size ,  table-size ,
   table-size 2 cells ?do
      i parent cell+ @ < if  parent i + @  else  ['] noop  then  ,
   cell +loop ;

\ Where a class keeps the token of the method that is named.
: >vt ( class "name" -- addr )   ' >body @ + ;

: bind    ( class "name" -- xt )   >vt @ ;
: defines ( xt class "name" -- )   >vt ! ;
: ::      ( class "name" -- )      bind compile, ;
: new     ( class -- object )      here  over @ allot  tuck ! ;
