"""What a person does on the sign-in pages, by the words that they see."""

from playwright.async_api import expect


async def sign_in_at_provider(browser, account):
    await browser.get_by_role("link", name="corp").or_(browser.get_by_role("button", name="corp")).click()
    await browser.get_by_label("Account").fill(account)
    await browser.get_by_role("button", name="Sign in").click()


async def sign_in_with_token(browser, token):
    await browser.get_by_label("API token").fill(token)
    await browser.get_by_label("API token").press("Enter")


async def answer(browser, choice, *shown):
    """On the consent page, which must show each of `shown`."""
    button = browser.get_by_role("button", name=choice)
    await expect(button).to_be_visible()
    for words in shown:
        await expect(browser.locator("body")).to_contain_text(words)
    await button.click()
