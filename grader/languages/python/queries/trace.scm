; The runtime finds the variables by itself, so this lists only the steps.

(function_definition body: (_) @_body) @function
[(module) (block)] @block

; A docstring is no step, and neither is a line of a class that is outside its methods.
(class_definition body: (block (expression_statement) @skipped))
((expression_statement . (_) @_expression) @statement (#not-kind? @_expression string concatenated_string))
[(assert_statement) (delete_statement)] @statement
[(break_statement) (continue_statement) (raise_statement) (return_statement)] @jump

(if_statement condition: (_) @test)
(elif_clause condition: (_) @test)
(while_statement condition: (_) @loop_test)
(for_statement body: (_) @_body) @each
