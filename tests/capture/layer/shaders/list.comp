#version 450
#extension GL_EXT_buffer_reference : require

layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(buffer_reference) buffer Result { uint sum; };
layout(push_constant) uniform Pushed { Node head; Result result; };

// The head's value is the number of nodes after it.
void main() {
    uint sum = 0;
    Node node = head;
    for (uint left = head.value; left > 0; --left) {
        node = node.next;
        sum += node.value;
    }
    result.sum = sum;
}
