# cmake -DINPUT=<file> -DNAME=<array> -DOUTPUT=<header> -P Embed.cmake
# Writes a header for C and C++ that holds the bytes of INPUT.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#pragma once
__attribute__((aligned(8))) static const unsigned char ${NAME}[] = {${bytes}};
")
