\ The Exception word set. CATCH and THROW are in the kernel.

: abort ( i*x -- )   -1 throw ;

: (abort") ( c-addr u -- )   -2 (message)  -2 throw ; private

: abort" ( "message" -- )
   postpone if  postpone s"  postpone (abort")  postpone then ; immediate compile-only
