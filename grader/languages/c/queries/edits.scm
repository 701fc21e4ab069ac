; Functions and statements

(function_definition body: (_) @body) @function
(function_declarator declarator: (_) @function_name)
(compound_statement) @block
(case_statement) @case

[
  (break_statement) (compound_statement) (continue_statement) (declaration) (do_statement) (expression_statement)
  (for_statement) (goto_statement) (if_statement) (return_statement) (switch_statement) (while_statement)
] @statement

(expression_statement) @plain_statement
(declaration) @declaration
[(break_statement) (continue_statement)] @jump
(return_statement) @return

(for_statement body: (_) @body) @loop
(for_statement condition: (_) @condition)
(while_statement condition: (_) @condition body: (_) @body) @loop @while_loop
(do_statement body: (_) @body condition: (_) @condition) @loop
(if_statement condition: (_) @condition consequence: (_) @body) @branch
(else_clause) @alternative @else_clause
(switch_statement body: (_) @body) @switch
(conditional_expression condition: (_) @condition)
(parenthesized_expression) @brackets

; Expressions

(binary_expression) @operation @arithmetic
(assignment_expression) @operation @assignment
(update_expression) @step
(unary_expression) @unary
((parenthesized_expression) @grouping
  (#parent? @grouping
    assignment_expression binary_expression cast_expression conditional_expression pointer_expression
    unary_expression))

(call_expression) @call
(argument_list) @arguments
((call_expression function: (_) @_function arguments: (_) @places) (#match? @_function "scanf"))
((subscript_expression (_) @index .) (#not-match? @index "^\\["))

(return_statement (_) @given_value)
(init_declarator value: (_) @given_value)
[(initializer_list) (string_literal) (concatenated_string)] @aggregate

[(number_literal) (char_literal) (string_literal) (compound_literal_expression)] @not_number
[(number_literal) (preproc_arg)] @number
(char_literal) @character
((string_literal) @text (#not-parent? @text expression_statement))
[(identifier) (field_identifier) (true) (false)] @word
(declaration type: (_) @type_name)
(cast_expression type: (type_descriptor type: (_) @type_name))

; Variables

(identifier) @name
[(identifier) (field_identifier) (type_identifier) (statement_identifier)] @mention
((identifier) @not_variable (#parent? @not_variable function_declarator call_expression))
(preproc_def name: (_) @not_variable)
(preproc_function_def name: (_) @not_variable)
(enumerator name: (_) @not_variable)

(declaration declarator: (identifier) @declared)
(init_declarator declarator: (identifier) @declared)
(parameter_declaration declarator: (identifier) @declared)
(pointer_declarator declarator: (identifier) @declared @compound)
(array_declarator declarator: (identifier) @declared @compound)
(subscript_expression argument: (identifier) @compound)
(field_expression argument: (identifier) @compound)

(assignment_expression left: (_) @changed)
(update_expression argument: (_) @changed)
[(assignment_expression) (init_declarator)] @setting
(assignment_expression left: (subscript_expression) @filled_item)

; `=` and `==` are taken for one another.

((assignment_expression operator: "=" @rewritten) @_assignment
  (#not-parent? @_assignment expression_statement for_statement return_statement)
  (#rewrite! operator "=="))
((expression_statement (binary_expression operator: "==" @rewritten))
  (#rewrite! operator "="))

; The first value of a static variable must be a constant, so no switch can stand in it.

(declaration (storage_class_specifier) declarator: (init_declarator value: (_) @aggregate))

; The rest only mend wrong programs. These are for operators that mean something else than a beginner thinks.

((assignment_expression
  left: (_) @_left operator: "=" right: (unary_expression operator: ["+" "-"] @_sign argument: (_) @_value)) @mended
  (#rewrite! operator "{_left} {_sign}= {_value}"))
((binary_expression operator: "&" @mended) (#rewrite! operator "%"))
((binary_expression left: (_) @_base operator: "^" right: (_) @_exponent) @mended
  (#rewrite! operator "pow({_base}, {_exponent})"))
((binary_expression
  left: (binary_expression operator: ["<" "<=" ">" ">=" "=="] right: (_) @_middle) @_first
  operator: ["<" "<=" ">" ">=" "=="] @_operator
  right: (_) @_last) @mended
  (#rewrite! operator "{_first} && {_middle} {_operator} {_last}"))
((binary_expression
  left: (binary_expression left: (_) @_tested operator: "==") @_first
  operator: "||"
  right: [(number_literal) (char_literal)] @_other) @mended
  (#rewrite! operator "{_first} || {_tested} == {_other}"))
((binary_expression left: (_) @_left operator: ["==" "!="] @_operator right: (string_literal) @_text) @mended
  (#rewrite! operator "strcmp({_left}, {_text}) {_operator} 0"))

; `scanf` is given a value where it needs a place.

((call_expression
  function: (_) @_function
  arguments: (argument_list [(identifier) (subscript_expression) (field_expression)] @mended @_place))
  (#match? @_function "^f?scanf$")
  (#rewrite! text "&{_place}"))

; The input ends without the line break that a loop waits for, or a character stands for its number.

((binary_expression operator: ["==" "!="] right: (char_literal) @mended @_character)
  (#any-of? @_character "'\\n'" "'\\0'")
  (#rewrite! constant "EOF"))
((char_literal) @mended (#eq? @mended "'0'") (#rewrite! constant "0"))
((binary_expression right: (number_literal) @mended) (#eq? @mended "0") (#rewrite! constant "'0'"))

; A result is thrown away where it should be returned, or a sign is kept where it should be dropped.

((expression_statement (call_expression function: (identifier) @_function)) @mended @_statement
  (#not-match? @_function "printf|scanf|^put|^f?get|^str|^mem|^free$|^exit$")
  (#rewrite! structure "return {_statement}"))
([(assignment_expression right: (binary_expression operator: ["*" "/" "-"]) @mended @_value)
  (init_declarator value: (binary_expression operator: ["*" "/" "-"]) @mended @_value)]
  (#rewrite! conversion "fabs({_value})"))

; A case runs on into the next.

((case_statement (expression_statement) @mended @_last .) (#rewrite! structure "{_last} break;"))

; A quotient is cut down where it should be rounded to the nearest, or rounded up.

((binary_expression left: (_) @_top operator: "/" right: (_) @_bottom) @mended
  (#rewrite! conversion "(int)(1.0 * {_top} / {_bottom} + 0.5)" "({_top} + {_bottom} - 1) / {_bottom}"))

; A variable lacks its first value, a variable keeps its value between calls, or an array is too small.

((declaration type: (primitive_type) declarator: (identifier) @mended @_name)
  (#rewrite! structure "{_name} = 1" "{_name} = 2147483647" "{_name} = -2147483647"))
((declaration (storage_class_specifier) @mended) (#eq? @mended "static") (#rewrite! type ""))
((array_declarator declarator: (identifier) size: (_) @mended @_size)
  (#not-inside? @mended parameter_declaration)
  (#rewrite! conversion "{_size} + 1000"))
