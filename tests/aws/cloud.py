"""Usage: cloud.py [CHANGE...]. Makes these changes behind the engine's back, and prints what exists as JSON."""

import json
import sys

import boto3
from botocore.config import Config

ec2, sqs = boto3.client("ec2"), boto3.client("sqs")
s3 = boto3.client("s3", config=Config(s3={"addressing_style": "path"}))


def vpcs():
    return [vpc for vpc in ec2.describe_vpcs()["Vpcs"] if not vpc["IsDefault"]]


def queues():
    return sqs.list_queues().get("QueueUrls", [])


def objects(bucket):
    keys = [entry["Key"] for entry in s3.list_objects_v2(Bucket=bucket).get("Contents", [])]
    return {key: s3.get_object(Bucket=bucket, Key=key)["Body"].read().decode() for key in keys}


def delay(queue):
    return sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["DelaySeconds"])["Attributes"]["DelaySeconds"]


CHANGES = {
    "retag-vpc": lambda: ec2.create_tags(Resources=[vpcs()[0]["VpcId"]], Tags=[{"Key": "team", "Value": "other"}]),
    "delete-object": lambda: s3.delete_object(Bucket="costack-test", Key="motd"),
    "delay-queue": lambda: sqs.set_queue_attributes(QueueUrl=queues()[0], Attributes={"DelaySeconds": "60"}),
}

for change in sys.argv[1:]:
    CHANGES[change]()

found = {
    "vpcs": {vpc["VpcId"]: {tag["Key"]: tag["Value"] for tag in vpc["Tags"]} for vpc in vpcs()},
    "buckets": {bucket["Name"]: objects(bucket["Name"]) for bucket in s3.list_buckets()["Buckets"]},
    "queues": {queue.rpartition("/")[2]: delay(queue) for queue in queues()},
}
print(json.dumps(found))
