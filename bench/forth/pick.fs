\ PICK and ROLL with depths that are not known when they are compiled.

: main ( -- )   1 2 3 4  10000000 0 do  i 3 and pick + 65535 and  i 3 and roll  loop  . . . . ;

main
