/* Gathers the code that `limpid llc -O0` runs. Spread over the whole program, it costs a small module 3% more time in
   page faults. A pattern that matches nothing does no harm. */
SECTIONS {
  .text.hot_path : {
    *(.text.*limpid_reader*bitcode* .text.*limpid_reader*read_over* .text.*limpid_fast* .text.*limpid_codegen*)
    *(.text.*limpid_x86*fast* .text.*limpid_x86*encode* .text.*limpid_x86*abi* .text.*limpid_x86*features*)
    *(.text.*limpid_mc*code* .text.*limpid_lowering* .text.*limpid_platform* .text.*limpid_target*)
    *(.text.*limpid_object*elf* .text.*limpid_object*module* .text.*limpid_object*unwind* .text.*limpid_object*image*)
    *(.text.*limpid_object*code* .text.*limpid_object*constant* .text.*limpid_object*destination*)
    *(.text.*limpid_ir5types* .text.*limpid_ir10attributes* .text.*limpid_ir8constant* .text.*limpid_ir8function*)
    *(.text.*limpid_ir6module* .text.*limpid_ir5scope* .text.*limpid_ir8metadata* .text.*limpid_ir9intrinsic*)
    *(.text.*limpid*driver* .text.*limpid5flags* .text.*limpid3cli3llc* .text.*limpid3cli5files*)
    *(.text.*limpid3cli7request* .text.*limpid3cli7reports* .text.*limpid3cli8dispatch* .text.*memmap2*)
    *(.text.*raw_vec* .text.*reserve_rehash* .text.*call_once_force* .text.*insertion_sort_shift_left*)
    *(.text.*3std3sys* .text.*3std2fs* .text.*3std4path* .text.*4core3str*)
  }
} INSERT BEFORE .text;
