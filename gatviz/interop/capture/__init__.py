"""Attention from a live torch model, read where the weights multiply the messages.

recording   runs the model once, and keeps every operation on a `tape`
node_sets   says which inputs hold the nodes
owners      follows each number to the node that it belongs to
sums        finds where weights from a softmax multiply messages and are added up
ends        tells each weight's sender and receiver
tables      lays those weights out as [edge, head]
probe       checks a table against the model's own operations
flow        does the last five in one sweep over the tape
layers      joins the tables into named layers
reruns      edits the weights, for `metric` and `explain`
"""
