; Functions, variables, includes and macros are read by the plug-in.

; Constructs

(for_statement) @for_loop
[(while_statement) (do_statement)] @while_loop
(goto_statement) @goto

; A parameter that looks like an array is only a pointer.
((array_declarator) @array (#not-inside? @array parameter_list))

((preproc_if condition: (_) @_test !alternative) @switched_off (#eq? @_test "0"))
((preproc_if condition: (_) @_test alternative: (_) @_rest) @switched_off (#eq? @_test "0"))

; The words of a `#pragma` or an `#error` are no code.
(preproc_call argument: (_) @switched_off)

; Macros

(preproc_def name: (_) @_name value: (_) @macro_body)
(preproc_function_def name: (_) @_name value: (_) @macro_body)
([(identifier) (type_identifier) (field_identifier) (statement_identifier)] @macro_use
  (#not-parent? @macro_use preproc_def preproc_function_def preproc_params preproc_ifdef preproc_defined))

; Declarations

(struct_specifier name: (_) @_name) @class
(union_specifier name: (_) @_name) @class
(enumerator name: (_) @_name) @variable
(preproc_def name: (_) @_name) @variable

; Calls

(call_expression function: (_) @_function arguments: (_) @_arguments) @call
(field_expression argument: (_) @_object operator: "->") @member_through_pointer
(field_expression argument: (_) @_object) @member

; A function's name may stand in these places without being called.
(init_declarator value: (identifier) @reference)
((identifier) @reference
  (#parent? @reference
    argument_list assignment_expression cast_expression comma_expression conditional_expression
    initializer_list initializer_pair parenthesized_expression pointer_expression return_statement))

; The types of expressions

(identifier) @variable_value
(field_expression field: (_) @_name) @field_value
(subscript_expression argument: (_) @_inner) @item_value
((number_literal) @typed_value (#match? @typed_value "^[-+]?[0-9]{1,9}$") (#set! type "int"))
((number_literal) @typed_value (#match? @typed_value "^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$") (#set! type "double"))
((char_literal) @typed_value (#set! type "char"))
((string_literal) @typed_value (#set! type "char*"))
(cast_expression type: (_) @_type) @typed_value

; Arithmetic with a whole number keeps the type of the left side.
((binary_expression left: (_) @_inner operator: ["+" "-" "*" "/" "%"] right: (number_literal) @_right) @same_value
  (#match? @_right "^[-+]?[0-9]{1,9}$"))
