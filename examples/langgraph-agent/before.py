"""An order desk: a clerk looks the order up, and a writer tells the customer."""

import csv
from pathlib import Path

from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

with Path(__file__).with_name("orders.csv").open(encoding="utf-8") as file:
    ORDERS = {order["number"]: order for order in csv.DictReader(file)}

CLERK = "You work at an order desk. Look up the order that the customer asks about."
WRITER = "Tell the customer the status of their order."


@tool
def look_up(order_number: str) -> str:
    """Find an order by its number."""
    order = ORDERS.get(order_number.strip("# "))
    return f"item: {order['item']}, status: {order['status']}" if order else "no such order"


clerk = ChatOpenAI(model="gpt-4o-mini").bind_tools([look_up], tool_choice="any")
writer = ChatOpenAI(model="gpt-4o-mini")


def find(state: MessagesState):
    return {"messages": [clerk.invoke([SystemMessage(CLERK), *state["messages"]])]}


def reply(state: MessagesState):
    return {"messages": [writer.invoke([SystemMessage(WRITER), *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_sequence([find, ("tools", ToolNode([look_up])), reply])
builder.add_edge(START, "find")
graph = builder.compile()
