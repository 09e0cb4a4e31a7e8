\ AGAIN needs the dest, but the orig of IF is on top of it.
: countdown ( n -- )
   begin  dup . 1- dup if
   again  then drop ;
