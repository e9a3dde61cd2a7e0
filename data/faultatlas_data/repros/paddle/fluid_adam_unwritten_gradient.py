# /// repro
# releases = "<2.0"
# expect = 'Param and Grad input of AdamOp'
# ///
"""Adam is handed a gradient that no operator writes."""

import paddle.fluid as fluid

weight = fluid.layers.create_parameter([2], "float32")
block = fluid.default_main_program().global_block()
gradient = block.create_var(name=weight.name + "@GRAD", shape=[2], dtype="float32")
fluid.optimizer.Adam(0.01).apply_gradients([(weight, gradient)])

executor = fluid.Executor(fluid.CPUPlace())
executor.run(fluid.default_startup_program())
executor.run()
