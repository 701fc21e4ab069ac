; Methods and statements

[(method_declaration name: (_) @function_name) (constructor_declaration name: (_) @function_name)] @function
[(block) (constructor_body)] @block
(switch_block_statement_group) @case
(_ body: (_) @body)

[
  (assert_statement) (break_statement) (continue_statement) (do_statement) (enhanced_for_statement)
  (expression_statement) (for_statement) (if_statement) (local_variable_declaration) (return_statement)
  (switch_expression) (synchronized_statement) (throw_statement) (try_statement) (try_with_resources_statement)
  (while_statement) (yield_statement)
] @statement

(expression_statement) @plain_statement
(local_variable_declaration) @declaration
[(break_statement) (continue_statement)] @jump
(return_statement) @return

[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
(for_statement condition: (_) @condition)
(while_statement condition: (_) @condition) @while_loop
(do_statement condition: (_) @condition)
(if_statement condition: (_) @condition consequence: (_) @body) @branch
(if_statement alternative: (_) @alternative)
[(switch_expression) (switch_rule)] @switch
(ternary_expression condition: (_) @condition)
(parenthesized_expression) @brackets

; Expressions

(binary_expression) @operation @arithmetic
(assignment_expression) @operation @assignment
(update_expression) @step
(unary_expression) @unary
((parenthesized_expression) @grouping
  (#parent? @grouping assignment_expression binary_expression cast_expression ternary_expression unary_expression))

(method_invocation) @call
(argument_list) @arguments
((method_invocation object: (_) @_class name: (_) @_name arguments: (_) @exit_arguments)
  (#eq? @_class "System")
  (#eq? @_name "exit"))
(array_access index: (_) @index)

(return_statement (_) @given_value)
(variable_declarator value: (_) @given_value)
[(array_initializer) (string_literal)] @aggregate

[
  (binary_integer_literal) (character_literal) (class_literal) (decimal_floating_point_literal)
  (decimal_integer_literal) (hex_floating_point_literal) (hex_integer_literal) (null_literal)
  (octal_integer_literal) (string_literal)
] @not_number
(decimal_integer_literal) @number
(character_literal) @character
(string_literal) @text
[(identifier) (true) (false)] @word
(local_variable_declaration type: (_) @type_name)
(local_variable_declaration type: (array_type element: (_) @type_name))
(cast_expression type: (_) @type_name)

; Variables

(identifier) @name
[(identifier) (type_identifier) (this)] @mention
(_ name: (identifier) @not_variable)
(field_access field: (_) @not_variable)
(scoped_identifier (identifier) @not_variable)

(variable_declarator name: (identifier) @declared)
(formal_parameter name: (identifier) @declared)
(catch_formal_parameter name: (identifier) @declared)
(inferred_parameters (identifier) @declared)
(array_access array: (identifier) @compound)
(field_access object: (identifier) @compound)
(method_invocation object: (identifier) @compound)

(assignment_expression left: (_) @changed)
(update_expression (_) @changed)
[(assignment_expression) (variable_declarator value: (_))] @setting
(assignment_expression left: (identifier) @may_be_field)
(field_declaration) @field_declaration

; `=` and `==` are taken for one another, and `==` for `equals`.

((assignment_expression operator: "=" @rewritten) @_assignment
  (#not-parent? @_assignment expression_statement for_statement return_statement)
  (#rewrite! operator "=="))
((binary_expression left: (_) @_left operator: "==" right: (_) @_right) @rewritten
  (#not-kind? @_left decimal_integer_literal decimal_floating_point_literal binary_expression)
  (#not-kind? @_right decimal_integer_literal decimal_floating_point_literal binary_expression)
  (#rewrite! operator "{_left}.equals({_right})"))
((binary_expression left: (_) @_left operator: "!=" right: (_) @_right) @rewritten
  (#not-kind? @_left decimal_integer_literal decimal_floating_point_literal binary_expression)
  (#not-kind? @_right decimal_integer_literal decimal_floating_point_literal binary_expression)
  (#rewrite! operator "!{_left}.equals({_right})"))

; After these insertions no method lacks a `return`, and no variable a value. None changes what a valid program does.

(method_declaration) @flow_checked
((method_declaration type: (_) @_type body: (block "{" @insert_after))
  (#not-eq? @_type "void")
  (#set! text " if (true) {"))
((method_declaration type: (_) @_type body: (block "}" @insert_before))
  (#not-eq? @_type "void")
  (#set! text "} throw null; "))

; A variable that is final, or that a lambda may use, can be set only once, so it is left alone.
((_
  (local_variable_declaration
    type: [(integral_type) (floating_point_type)]
    declarator: (variable_declarator !dimensions !value) @insert_after @unset) @_declaration) @_block
  (#not-match? @_declaration "final")
  (#not-match? @_block "->")
  (#set! text " = 0"))
((_
  (local_variable_declaration
    type: (boolean_type)
    declarator: (variable_declarator !dimensions !value) @insert_after @unset) @_declaration) @_block
  (#not-match? @_declaration "final")
  (#not-match? @_block "->")
  (#set! text " = false"))
((_
  (local_variable_declaration
    type: (_) @_type
    declarator: (variable_declarator !dimensions !value) @insert_after @unset) @_declaration) @_block
  (#not-kind? @_type integral_type floating_point_type boolean_type)
  (#not-match? @_declaration "final")
  (#not-match? @_block "->")
  (#set! text " = null"))
((_
  (local_variable_declaration
    declarator: (variable_declarator dimensions: (_) !value) @insert_after @unset) @_declaration) @_block
  (#not-match? @_declaration "final")
  (#not-match? @_block "->")
  (#set! text " = null"))

; The rest only mend wrong programs. These are for operators that mean something else than a beginner thinks.

((assignment_expression
  left: (_) @_left operator: "=" right: (unary_expression operator: ["+" "-"] @_sign operand: (_) @_value)) @mended
  (#rewrite! operator "{_left} {_sign}= {_value}"))
((binary_expression left: (_) @_base operator: "^" right: (decimal_integer_literal) @_exponent) @mended
  (#rewrite! operator "(int) Math.pow({_base}, {_exponent})"))
((character_literal) @mended (#eq? @mended "'0'") (#rewrite! constant "0"))

; A method's result is thrown away where it should be kept, or a sign is kept where it should be dropped.

((expression_statement (method_invocation object: (identifier) @_text name: (_) @_method) @mended @_call)
  (#any-of? @_method "concat" "replace" "replaceAll" "strip" "substring" "toLowerCase" "toUpperCase" "trim")
  (#rewrite! operator "{_text} = {_call}"))
([(assignment_expression right: (binary_expression operator: ["*" "/" "-"]) @mended @_value)
  (variable_declarator value: (binary_expression operator: ["*" "/" "-"]) @mended @_value)]
  (#rewrite! conversion "Math.abs({_value})"))

; A quotient is cut down where it should be rounded to the nearest, or rounded up.

((binary_expression left: (_) @_top operator: "/" right: (_) @_bottom) @mended
  (#rewrite! conversion "(int) Math.round(1.0 * {_top} / {_bottom})" "({_top} + {_bottom} - 1) / {_bottom}"))

; A case runs on into the next.

((switch_block_statement_group (expression_statement) @mended @_last .) (#rewrite! structure "{_last} break;"))
